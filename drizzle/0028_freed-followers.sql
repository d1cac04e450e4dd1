-- New dead letters need no row, since a rule finds them by their ids. When one closes, the next unfinished
-- event of its ordering key may no longer have to wait. It is looked for among 100, to bound the work.
CREATE OR REPLACE FUNCTION show_changes_to_rules() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM rules WHERE enabled) THEN
    INSERT INTO rule_items (rule, dead_letter_id)
    SELECT r.slug, n.id FROM (
      SELECT id, destination, owner, state FROM new_rows WHERE state = 'open'
      UNION SELECT behind.* FROM new_rows closed, LATERAL (
        SELECT id, destination, owner, state FROM (
          SELECT * FROM dead_letters d
          WHERE (d.destination, d.ordering_key) = (closed.destination, closed.ordering_key)
            AND (coalesce(d.event_time, d.first_attempt_at), d.id) > (coalesce(closed.event_time, closed.first_attempt_at), closed.id)
          ORDER BY coalesce(d.event_time, d.first_attempt_at), d.id LIMIT 100) later
        WHERE closed_at IS NULL LIMIT 1) behind
      WHERE closed.closed_at IS NOT NULL AND closed.ordering_key IS NOT NULL
        AND closed.destination = ANY (ARRAY(SELECT destination FROM rules WHERE enabled))
    ) n JOIN rules r USING (destination, owner)
    WHERE n.state = 'open' AND r.enabled AND n.id <= r.seen_through
    ON CONFLICT (rule, dead_letter_id) DO UPDATE SET due_at = NULL;
  END IF;
  RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER show_to_rules AFTER UPDATE ON dead_letters
REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION show_changes_to_rules();
