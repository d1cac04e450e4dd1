CREATE OR REPLACE FUNCTION count_new_dead_letters() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  WITH changes AS (
    SELECT group_id, owner, state, batch_id, event_type,
      date_bin('1 hour', first_attempt_at, 'epoch') AS hour, count(*) AS n
    FROM new_rows
    GROUP BY 1, 2, 3, 4, 5, 6
  ), totals AS (
    INSERT INTO group_totals AS c (group_id, owner, state, batch_id, count)
    SELECT group_id, owner, state, coalesce(batch_id, 0), sum(n) FROM changes
    GROUP BY 1, 2, 3, 4 HAVING sum(n) <> 0
    ON CONFLICT (group_id, owner, state, batch_id) DO UPDATE SET count = c.count + excluded.count
  ), hours AS (
    INSERT INTO group_counts AS c (group_id, owner, state, hour, count)
    SELECT group_id, owner, state, hour, sum(n) FROM changes
    GROUP BY 1, 2, 3, 4 HAVING sum(n) <> 0
    ON CONFLICT (group_id, owner, state, hour) DO UPDATE SET count = c.count + excluded.count
  )
  INSERT INTO type_counts AS c (group_id, owner, state, event_type, hour, type_key, count)
  SELECT group_id, owner, state, event_type, hour, coalesce(md5(event_type), ''), sum(n) FROM changes
  GROUP BY 1, 2, 3, 4, 5 HAVING sum(n) <> 0
  ON CONFLICT (group_id, owner, state, type_key, hour) DO UPDATE SET count = c.count + excluded.count;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE OR REPLACE FUNCTION count_changed_dead_letters() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  WITH changes AS (
    SELECT group_id, owner, state, batch_id, event_type,
      date_bin('1 hour', first_attempt_at, 'epoch') AS hour, sum(n) AS n
    FROM (
      SELECT group_id, owner, state, batch_id, event_type, first_attempt_at, 1 AS n FROM new_rows
      UNION ALL SELECT group_id, owner, state, batch_id, event_type, first_attempt_at, -1 FROM old_rows
    ) both_sides
    GROUP BY 1, 2, 3, 4, 5, 6
  ), totals AS (
    INSERT INTO group_totals AS c (group_id, owner, state, batch_id, count)
    SELECT group_id, owner, state, coalesce(batch_id, 0), sum(n) FROM changes
    GROUP BY 1, 2, 3, 4 HAVING sum(n) <> 0
    ON CONFLICT (group_id, owner, state, batch_id) DO UPDATE SET count = c.count + excluded.count
  ), hours AS (
    INSERT INTO group_counts AS c (group_id, owner, state, hour, count)
    SELECT group_id, owner, state, hour, sum(n) FROM changes
    GROUP BY 1, 2, 3, 4 HAVING sum(n) <> 0
    ON CONFLICT (group_id, owner, state, hour) DO UPDATE SET count = c.count + excluded.count
  )
  INSERT INTO type_counts AS c (group_id, owner, state, event_type, hour, type_key, count)
  SELECT group_id, owner, state, event_type, hour, coalesce(md5(event_type), ''), sum(n) FROM changes
  GROUP BY 1, 2, 3, 4, 5 HAVING sum(n) <> 0
  ON CONFLICT (group_id, owner, state, type_key, hour) DO UPDATE SET count = c.count + excluded.count;
  RETURN NULL;
END $$;
--> statement-breakpoint
INSERT INTO group_totals (group_id, owner, state, batch_id, count)
SELECT group_id, owner, state, coalesce(batch_id, 0), count(*) FROM dead_letters GROUP BY 1, 2, 3, 4;
--> statement-breakpoint
INSERT INTO type_counts (group_id, owner, state, event_type, hour, type_key, count)
SELECT group_id, owner, state, event_type, date_bin('1 hour', first_attempt_at, 'epoch'),
  coalesce(md5(event_type), ''), count(*)
FROM dead_letters GROUP BY 1, 2, 3, 4, 5;
--> statement-breakpoint
CREATE FUNCTION count_new_attempts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO batch_seconds AS s (batch_id, at, sent, failed)
  SELECT batch_id, date_bin('1 second', at, 'epoch'), count(*), count(category)
  FROM new_rows WHERE batch_id IS NOT NULL AND count > 0 GROUP BY 1, 2
  ON CONFLICT (batch_id, at) DO UPDATE SET sent = s.sent + excluded.sent, failed = s.failed + excluded.failed;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER count_new AFTER INSERT ON attempts REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION count_new_attempts();
--> statement-breakpoint
INSERT INTO batch_seconds (batch_id, at, sent, failed)
SELECT batch_id, date_bin('1 second', at, 'epoch'), count(*), count(category)
FROM attempts WHERE batch_id IS NOT NULL AND count > 0 GROUP BY 1, 2;
--> statement-breakpoint
-- A reported copy whose headers a legal hold kept is tied to its dead letter, to be pruned or erased with it.
UPDATE events e SET held_for = (
  SELECT d.id FROM dead_letters d JOIN destinations t ON t.slug = d.destination
  WHERE (d.event_id, d.source) = (e.id, e.source) AND d.event_key <> e.key
  ORDER BY coalesce(d.legal_hold, t.legal_hold) IS NULL, d.id LIMIT 1)
WHERE e.endpoint IS NULL AND e.pruned_bytes IS NOT NULL AND e.headers <> '[]';
--> statement-breakpoint
-- Every row is rewritten with its outcome. With room on its page, that touches no index.
ALTER TABLE batch_items SET (fillfactor = 45);
--> statement-breakpoint
-- Frees the items that a stopped batch went on holding because their event had a live delivery.
WITH freed AS (
  UPDATE batch_items i SET outcome = 'skipped', settled_at = b.finished_at, detail = 'The batch was ' || b.status
  FROM batches b JOIN dead_letters d ON d.batch_id = b.id AND d.state = 'held'
  WHERE b.finished_at IS NOT NULL AND b.action <> 'replay' AND i.batch_id = b.id AND i.dead_letter_id = d.id
  RETURNING d.id
)
UPDATE dead_letters SET state = 'open', batch_id = NULL WHERE id IN (SELECT id FROM freed);
--> statement-breakpoint
-- The highest sensitivity that a destination's `sensitivity_rules` give to an event type, or null.
CREATE FUNCTION nixie_level_by_rules(rules text, event_type text) RETURNS sensitivity
LANGUAGE sql STABLE AS $$
  SELECT max(rule.level::sensitivity)
  FROM (SELECT value ->> 'type' AS pattern, value ->> 'sensitivity' AS level FROM jsonb_array_elements(rules::jsonb)) rule
  WHERE CASE WHEN right(rule.pattern, 1) = '*' THEN starts_with(event_type, left(rule.pattern, -1))
    ELSE event_type = rule.pattern END
$$;
--> statement-breakpoint
-- Stores webhooks' events with their routings, deliveries and requests, and gives the place (from 1) of
-- each that the endpoint did not have. Planning this costs as much as running it, and a function keeps
-- its plan even behind a pooler. `bodies` holds one body after another, and `ends` where each ends.
CREATE FUNCTION nixie_store_webhooks(
  at_endpoint text, slugs text[], sources text[], ids text[], types text[], times timestamptz[],
  ordering_keys text[], webhook_ids text[], header_lists text[], hashes text[], sizes int[], ends int[],
  bodies bytea, secret_ids text[], retry_header_lists text[]
) RETURNS SETOF int LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY
  WITH arrived AS (
    SELECT nextval('events_key_seq') AS key, *
    FROM unnest(sources, ids, types, times, ordering_keys, webhook_ids, header_lists, hashes, sizes, ends, secret_ids, retry_header_lists)
      WITH ORDINALITY AS given (source, id, type, time, ordering_key, webhook_id, headers, hash, size, last, secret_id, retry_headers, place)
  ), stored AS (
    INSERT INTO events (key, endpoint, source, id, type, time, ordering_key, webhook_id, headers, sha256, body)
    SELECT key, at_endpoint, source, id, type, time, ordering_key, webhook_id, headers,
      decode(hash, 'hex'), substring(bodies FROM last - size + 1 FOR size)
    -- In order of identity, so that two processes with the same events cannot wait for each other.
    FROM arrived ORDER BY id, source, key
    ON CONFLICT (id, source, endpoint) WHERE endpoint IS NOT NULL DO NOTHING
    RETURNING key
  ), created AS (
    SELECT key, place, type, size, secret_id, retry_headers FROM arrived
    WHERE (key IN (SELECT key FROM stored)) IS TRUE
  ), routed AS (
    INSERT INTO routings (event_key, destination, sensitivity)
    SELECT key, slug, CASE WHEN sensitivity_rules = '[]' THEN sensitivity
      ELSE greatest(sensitivity, nixie_level_by_rules(sensitivity_rules, created.type)) END
    FROM created, destinations WHERE slug = ANY (slugs)
  ), queued AS (
    INSERT INTO deliveries (event_key, destination) SELECT key, unnest(slugs) FROM created
  ), noted AS (
    INSERT INTO requests (event_key, duplicate, body_differs, size_bytes, secret_id, retry_headers)
    SELECT key, false, false, size, secret_id, retry_headers FROM created
  )
  SELECT place::int FROM created;
END $$;
