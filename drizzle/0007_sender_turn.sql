-- The steps of a sender's turn. All run under the destination's lock, where each round trip and each
-- plan is time in which nothing else can be claimed or settled. A function keeps its plans even behind
-- a pooler, and the settings on one have it find every row by its key, whatever the statistics say.
-- `x BETWEEN a AND a ORDER BY x, id` asks for an order that only the right index has. With `=`, the planner
-- could walk the primary key, past every row of a paused batch.

-- Reads the destination and the clock only once the lock is won. One statement's would date from before.
CREATE FUNCTION nixie_lock_destination(wanted text, OUT lane lanes, OUT destination destinations, OUT won_at timestamptz)
LANGUAGE plpgsql AS $$
BEGIN
  SELECT * INTO lane FROM lanes l WHERE l.destination = wanted FOR UPDATE;
  SELECT * INTO destination FROM destinations WHERE slug = lane.destination;
  won_at := nixie_now();
END $$;
--> statement-breakpoint
CREATE TYPE nixie_ending AS (traffic text, kind text, category text, attempts bigint, began_at timestamptz, ended_at timestamptz);
--> statement-breakpoint
-- `spans` lists the overview's spans, each with the length of its buckets and the start of its oldest.
CREATE FUNCTION nixie_count_endings(slug text, given nixie_ending[], spans json) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  WITH aged AS (
    SELECT *, greatest(0, round(date_part('epoch', ended_at - began_at) * 1000))::bigint AS age_ms
    FROM unnest(given) OFFSET 0
  ), endings AS (
    SELECT traffic, kind, CASE WHEN kind = 'exhausted' THEN category ELSE '' END AS category, ended_at,
      count(*) AS count, count(*) FILTER (WHERE attempts > 0) AS sent, count(*) FILTER (WHERE attempts > 1) AS retried,
      sum(attempts) AS attempts, max(attempts) AS max_attempts, sum(age_ms) AS age_ms, max(age_ms) AS max_age_ms
    FROM aged GROUP BY 1, 2, 3, 4
  ), totals AS (
    INSERT INTO ending_totals AS t (destination, traffic, kind, count, sent, attempts, age_ms)
    SELECT slug, traffic, kind, sum(count), sum(sent), sum(attempts), sum(age_ms) FROM endings GROUP BY 2, 3
    ON CONFLICT (destination, traffic, kind) DO UPDATE SET
      count = t.count + excluded.count, sent = t.sent + excluded.sent,
      attempts = t.attempts + excluded.attempts, age_ms = t.age_ms + excluded.age_ms
  )
  INSERT INTO ending_counts AS c (span, at, destination, traffic, kind, category,
    count, sent, retried, attempts, max_attempts, age_ms, max_age_ms)
  SELECT span, date_bin(step_ms * interval '1 ms', ended_at, 'epoch'), slug, traffic, kind, category,
    sum(count), sum(sent), sum(retried), sum(attempts), max(max_attempts), sum(age_ms), max(max_age_ms)
  FROM endings JOIN json_to_recordset(spans) AS s (span text, step_ms int, start timestamptz) ON ended_at >= start
  GROUP BY 1, 2, 4, 5, 6
  ON CONFLICT ON CONSTRAINT ending_counts_bucket DO UPDATE SET
    count = c.count + excluded.count, sent = c.sent + excluded.sent,
    retried = c.retried + excluded.retried, attempts = c.attempts + excluded.attempts,
    max_attempts = greatest(c.max_attempts, excluded.max_attempts),
    age_ms = c.age_ms + excluded.age_ms, max_age_ms = greatest(c.max_age_ms, excluded.max_age_ms);
END $$;
--> statement-breakpoint
-- Ends those of some successes that are plain: the claim is still theirs, it was the first try, no news
-- came during the send, and the event is not both on its live way and a dead letter. The others are
-- left untouched, as are other batches' when `only_batch` is given. Gives what it ended for each batch,
-- and with no batch for live deliveries.
CREATE FUNCTION nixie_end_plain_successes(
  slug text, only_batch bigint, settled timestamptz, spans json,
  ids bigint[], tokens uuid[], durations int[], statuses int[], messages text[], outcomes text[], resolutions text[]
) RETURNS TABLE (ended_ids json, batch batches)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
  has_live boolean := EXISTS (SELECT FROM deliveries WHERE destination = slug AND batch_id IS NULL);
  endings nixie_ending[];
  parts json[];
BEGIN
  WITH ended AS (
    DELETE FROM deliveries d
    USING unnest(ids, tokens, durations, statuses, messages, outcomes, resolutions)
      AS r (id, token, duration_ms, status, message, outcome, resolution)
    WHERE d.id = r.id AND d.claim_token = r.token AND d.attempt_count = 0 AND d.overtaken_by IS NULL
      AND coalesce(d.batch_id = only_batch, true) AND CASE WHEN NOT has_live THEN true
        WHEN d.batch_id IS NULL THEN (
          SELECT item.id FROM events e
          JOIN dead_letters item ON (item.event_id, item.source, item.destination) = (e.id, e.source, slug)
          WHERE e.key = d.event_key) IS NULL
        ELSE (
          SELECT live.id FROM dead_letters item
          JOIN events e ON (e.id, e.source) = (item.event_id, item.source) AND e.endpoint IS NOT NULL
          JOIN deliveries live ON (live.event_key, live.destination) = (e.key, slug)
          WHERE item.id = d.dead_letter_id AND live.id <> d.id LIMIT 1) IS NULL END
    RETURNING d.id, d.event_key, d.batch_id, d.dead_letter_id, d.revision, d.ordering_key, d.sent_at,
      r.duration_ms, r.status, r.message, r.outcome, r.resolution
  ), noted AS (
    INSERT INTO attempts (destination, event_key, batch_id, revision, origin, at, duration_ms, status, message, created_at)
    SELECT slug, event_key, batch_id, revision, CASE WHEN batch_id IS NULL THEN 'live' ELSE 'replay' END,
      sent_at, duration_ms, status, message, settled
    FROM ended
  ), released AS (
    UPDATE deliveries SET state = 'ready' WHERE id = ANY (ARRAY(
      SELECT (
        SELECT id FROM deliveries WHERE state = 'blocked' AND batch_id = e.batch_id
          AND ordering_key BETWEEN e.ordering_key AND e.ordering_key ORDER BY ordering_key, id LIMIT 1)
      FROM ended e WHERE e.ordering_key IS NOT NULL))
  ), routed AS (
    UPDATE routings t SET ended_at = settled, resolution = e.resolution, attempt_count = 1
    FROM ended e WHERE e.batch_id IS NULL AND (t.event_key, t.destination) = (e.event_key, slug)
    RETURNING e.event_key, e.outcome
  ), counted AS (
    UPDATE batch_items i SET outcome = e.outcome, detail = NULL, settled_at = settled
    FROM ended e WHERE (i.batch_id, i.dead_letter_id) = (e.batch_id, e.dead_letter_id)
  ), resolved AS (
    UPDATE dead_letters d SET state = 'resolved', resolution = e.resolution, closed_at = settled, batch_id = NULL,
      attempt_count = least(d.attempt_count::bigint + 1, 2147483647), last_send_at = e.sent_at,
      first_attempt_at = least(d.first_attempt_at, e.sent_at), last_attempt_at = greatest(d.last_attempt_at, e.sent_at)
    FROM ended e WHERE d.id = e.dead_letter_id
    RETURNING e.event_key, e.outcome, d.first_attempt_at
  )
  SELECT
    ARRAY(
      SELECT (traffic, outcome, NULL, 1, least(first_attempt_at, (SELECT stored_at FROM events WHERE key = event_key)), settled)::nixie_ending
      FROM (SELECT 'replay' AS traffic, * FROM resolved UNION ALL SELECT 'live', *, NULL FROM routed) both_kinds),
    ARRAY(SELECT json_build_array(batch_id, array_agg(id)) FROM ended GROUP BY batch_id ORDER BY min(id))
  INTO endings, parts;
  IF cardinality(endings) = 0 THEN RETURN; END IF;

  PERFORM nixie_count_endings(slug, endings, spans);
  UPDATE lanes SET last_success_at = settled WHERE destination = slug;
  RETURN QUERY SELECT part -> 1, (SELECT b FROM batches b WHERE id = (part ->> 0)::bigint) FROM unnest(parts) part;
END $$;
--> statement-breakpoint
CREATE TYPE nixie_taken AS (
  delivery_id bigint, is_first_live boolean, revision int, source text, id text, type text, webhook_id text, headers text, body bytea
);
--> statement-breakpoint
-- Claims from a batch, or live deliveries when there is none. Retries that are due go first. A live
-- delivery waits while a batch holds a dead letter that was reported for the same event. Sorting by
-- `batch_id` changes no order, but lets the index give it when that column is null.
CREATE FUNCTION nixie_claim(
  slug text, from_batch bigint, canary_only boolean, most int, token uuid, claimed_at timestamptz, expires_at timestamptz
) RETURNS SETOF nixie_taken
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
  due tid[];
BEGIN
  IF from_batch IS NULL THEN
    due := ARRAY(
      WITH free AS NOT MATERIALIZED (
        SELECT ctid AS place, * FROM deliveries WHERE destination = slug AND batch_id IS NULL AND (
          SELECT d.batch_id FROM events e JOIN dead_letters d ON (d.event_id, d.source, d.destination) = (e.id, e.source, slug)
          WHERE e.key = deliveries.event_key) IS NULL)
      (SELECT place FROM free WHERE state = 'retrying' AND due_at <= claimed_at ORDER BY batch_id, due_at)
      UNION ALL (SELECT place FROM free WHERE state = 'ready' ORDER BY batch_id, id) LIMIT most);
  ELSE
    -- A canary has its batch's lowest ids, so what is left of it is among the first that are ready.
    due := ARRAY(
      WITH own AS NOT MATERIALIZED (SELECT ctid AS place, * FROM deliveries WHERE destination = slug), ready AS (
        SELECT place, canary FROM own WHERE state = 'ready' AND batch_id BETWEEN from_batch AND from_batch
        ORDER BY batch_id, id LIMIT most)
      (SELECT place FROM own WHERE state = 'retrying' AND batch_id = from_batch AND due_at <= claimed_at ORDER BY due_at)
      UNION ALL (SELECT place FROM ready WHERE canary OR NOT canary_only) LIMIT most);
  END IF;

  RETURN QUERY
  WITH taken AS (
    UPDATE deliveries SET state = 'sending', claim_token = token, overtaken_by = NULL, sent_at = claimed_at, due_at = expires_at
    WHERE ctid = ANY (due)
    RETURNING id, event_key, dead_letter_id, revision, batch_id IS NULL AND attempt_count = 0 AS is_first
  )
  SELECT t.id, t.is_first, t.revision, e.source, e.id, e.type, e.webhook_id, coalesce(r.headers, e.headers), coalesce(r.body, e.body)
  FROM taken t JOIN events e ON e.key = t.event_key
    LEFT JOIN revisions r ON t.revision > 0 AND (r.dead_letter_id, r.revision) = (t.dead_letter_id, t.revision);
END $$;
--> statement-breakpoint
-- What a destination has in flight, and what it has to send: live deliveries, and running batches with
-- the one that has waited longest first. `terms` changes with anything that a claim is decided on, but
-- for the clock, the cap's next slot and what is in flight.
CREATE FUNCTION nixie_read_load(
  slug text, OUT now_ms float8, OUT is_held boolean, OUT sending int, OUT live boolean, OUT running json, OUT terms text
) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
  moment timestamptz := nixie_now();
BEGIN
  SELECT round(date_part('epoch', moment) * 1000), coalesce(hold_until > moment, false),
    (SELECT count(*) FROM deliveries WHERE state = 'sending' AND destination = slug AND due_at IS NOT NULL),
    (SELECT id FROM deliveries WHERE state = 'ready' AND destination = slug AND batch_id IS NULL ORDER BY batch_id, id LIMIT 1) IS NOT NULL
      OR (SELECT id FROM deliveries WHERE state = 'retrying' AND destination = slug AND batch_id IS NULL AND due_at <= moment
        ORDER BY batch_id, due_at LIMIT 1) IS NOT NULL,
    (SELECT coalesce(json_agg(json_build_object('id', id, 'stage', stage, 'rampRate', ramp_rate, 'nextSendMs', next_send_ms,
        'pace', pace::json, 'recentAttempts', recent_attempts) ORDER BY next_send_ms, id), '[]')
      FROM batches WHERE status = 'running' AND destination = slug AND action = 'replay' AND (start_at IS NULL OR start_at <= moment))
  INTO now_ms, is_held, sending, live, running FROM lanes WHERE destination = slug;
  SELECT md5(concat_ws(' ', d.xmin, is_held, live, running)) INTO terms FROM destinations d WHERE d.slug = nixie_read_load.slug;
END $$;
--> statement-breakpoint
-- A whole turn of a batch that nothing but its destination's concurrency limits: ends some of its
-- successes and claims as many more as there is room for. It gives no rows where a turn has more to
-- decide: another holds the lock, the terms have changed, the batch may finish, or a success is not
-- plain or is another batch's.
CREATE FUNCTION nixie_repeat_turn(
  slug text, known_terms text, from_batch bigint, concurrency int, token uuid, claim_ms int, spans json,
  ids bigint[], tokens uuid[], durations int[], statuses int[], messages text[], outcomes text[], resolutions text[]
) RETURNS SETOF nixie_taken LANGUAGE plpgsql AS $$
DECLARE
  load record;
  ended int;
  moment timestamptz;
BEGIN
  PERFORM FROM lanes WHERE destination = slug FOR UPDATE SKIP LOCKED;
  IF NOT FOUND THEN RETURN; END IF;
  load := nixie_read_load(slug);
  IF load.terms <> known_terms OR (SELECT waiting FROM batches WHERE id = from_batch) <= cardinality(ids) THEN RETURN; END IF;

  SELECT coalesce(sum(json_array_length(ended_ids)), 0) INTO ended
  FROM nixie_end_plain_successes(slug, from_batch, nixie_now(), spans, ids, tokens, durations, statuses, messages, outcomes, resolutions);
  IF ended < cardinality(ids) THEN RETURN; END IF;
  moment := nixie_now();
  RETURN QUERY SELECT * FROM nixie_claim(slug, from_batch, false, greatest(0, concurrency - load.sending + ended),
    token, moment, moment + claim_ms * interval '1 ms');
END $$;
