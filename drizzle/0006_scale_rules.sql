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
