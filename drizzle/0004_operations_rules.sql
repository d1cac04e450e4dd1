-- Group titles and search tokens may hold keys from beneath a masked path, which are now hidden.
UPDATE destinations d SET reindexed_through = 0
WHERE mask_paths <> '[]' AND EXISTS (SELECT FROM dead_letters WHERE destination = d.slug);
--> statement-breakpoint
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_checkpoints
FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();
