DROP INDEX "deliveries_to_probe";--> statement-breakpoint
CREATE INDEX "deliveries_unconfirmed" ON "deliveries" USING btree ("destination","due_at") WHERE state = 'unconfirmed';--> statement-breakpoint
CREATE INDEX "deliveries_to_probe" ON "deliveries" USING btree ("destination","probe_at") WHERE probe_at is not null;