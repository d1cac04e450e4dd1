INSERT INTO teams (slug, name) VALUES ('default', 'Default');
--> statement-breakpoint
INSERT INTO store_facts (name, value) VALUES ('audit_lock', '');
--> statement-breakpoint
CREATE FUNCTION add_lane() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO lanes (destination) VALUES (NEW.slug);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER add_lane AFTER INSERT ON destinations FOR EACH ROW EXECUTE FUNCTION add_lane();
--> statement-breakpoint
-- The counters below change once for each statement, under the destination's lock.
CREATE FUNCTION count_new_dead_letters() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO group_counts AS c (group_id, owner, state, hour, count)
  SELECT group_id, owner, state, date_trunc('hour', first_attempt_at, 'UTC'), count(*)
  FROM new_rows GROUP BY 1, 2, 3, 4
  ON CONFLICT (group_id, owner, state, hour) DO UPDATE SET count = c.count + excluded.count;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER count_new AFTER INSERT ON dead_letters REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION count_new_dead_letters();
--> statement-breakpoint
CREATE FUNCTION count_changed_dead_letters() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO group_counts AS c (group_id, owner, state, hour, count)
  SELECT group_id, owner, state, date_trunc('hour', first_attempt_at, 'UTC'), sum(n)
  FROM (
    SELECT group_id, owner, state, first_attempt_at, 1 AS n FROM new_rows
    UNION ALL SELECT group_id, owner, state, first_attempt_at, -1 FROM old_rows
  ) changes
  GROUP BY 1, 2, 3, 4 HAVING sum(n) <> 0
  ON CONFLICT (group_id, owner, state, hour) DO UPDATE SET count = c.count + excluded.count;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER count_changed AFTER UPDATE ON dead_letters
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION count_changed_dead_letters();
--> statement-breakpoint
CREATE FUNCTION count_new_batch_items() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE batches b SET total = b.total + added.n, waiting = b.waiting + added.n
  FROM (SELECT batch_id, count(*) AS n FROM new_rows GROUP BY 1) added
  WHERE b.id = added.batch_id;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER count_new AFTER INSERT ON batch_items REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION count_new_batch_items();
--> statement-breakpoint
CREATE FUNCTION count_changed_batch_items() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE batches b SET
    waiting = b.waiting + d.waiting,
    unconfirmed = b.unconfirmed + d.unconfirmed,
    confirmed = b.confirmed + d.confirmed,
    accepted = b.accepted + d.accepted,
    applied = b.applied + d.applied,
    failed = b.failed + d.failed,
    "unknown" = b."unknown" + d."unknown",
    skipped = b.skipped + d.skipped
  FROM (
    SELECT batch_id,
      sum(n * (outcome = 'waiting')::int) AS waiting,
      sum(n * (outcome = 'unconfirmed')::int) AS unconfirmed,
      sum(n * (outcome = 'confirmed')::int) AS confirmed,
      sum(n * (outcome = 'accepted')::int) AS accepted,
      sum(n * (outcome = 'applied')::int) AS applied,
      sum(n * (outcome = 'failed')::int) AS failed,
      sum(n * (outcome = 'unknown')::int) AS "unknown",
      sum(n * (outcome = 'skipped')::int) AS skipped
    FROM (
      SELECT batch_id, outcome, 1 AS n FROM new_rows
      UNION ALL SELECT batch_id, outcome, -1 FROM old_rows
    ) changes
    GROUP BY 1
  ) d
  WHERE b.id = d.batch_id;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER count_changed AFTER UPDATE ON batch_items
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION count_changed_batch_items();
--> statement-breakpoint
CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'Audit records cannot be changed or removed.';
END $$;
--> statement-breakpoint
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_records
FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();
