DROP INDEX "left_messages_present";--> statement-breakpoint
CREATE INDEX "left_messages_by_queue" ON "left_messages" USING btree ("collector","queue","gone_at","batch_id");