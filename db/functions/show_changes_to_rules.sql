-- New dead letters need no row, since a rule finds them by their ids.
CREATE OR REPLACE FUNCTION show_changes_to_rules() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM rules WHERE enabled) THEN
    INSERT INTO rule_items (rule, dead_letter_id)
    SELECT r.slug, n.id FROM new_rows n JOIN rules r USING (destination, owner)
    WHERE n.state = 'open' AND r.enabled AND n.id <= r.seen_through
    ON CONFLICT (rule, dead_letter_id) DO UPDATE SET due_at = NULL;
  END IF;
  RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER show_to_rules AFTER UPDATE ON dead_letters
REFERENCING NEW TABLE AS new_rows
FOR EACH STATEMENT EXECUTE FUNCTION show_changes_to_rules();
