-- What the schema file cannot say about the tables of the migration before this one.
SELECT 1;
--> statement-breakpoint
-- Group titles and search tokens may hold keys from beneath a masked path, which are now hidden.
UPDATE destinations d SET reindexed_through = 0
WHERE mask_paths <> '[]' AND EXISTS (SELECT FROM dead_letters WHERE destination = d.slug);
--> statement-breakpoint
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_checkpoints
FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();
--> statement-breakpoint
-- A reported copy of an event that was later received is reached by nothing, so nothing would prune it.
UPDATE events e SET pruned_bytes = length(body), body = '', headers = '[]'
WHERE endpoint IS NULL AND NOT EXISTS (SELECT FROM dead_letters WHERE event_key = e.key);
