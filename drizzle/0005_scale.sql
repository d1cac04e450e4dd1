CREATE TABLE "batch_seconds" (
	"batch_id" bigint NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"sent" integer NOT NULL,
	"failed" integer NOT NULL,
	CONSTRAINT "batch_seconds_batch_id_at_pk" PRIMARY KEY("batch_id","at")
);
--> statement-breakpoint
CREATE TABLE "group_totals" (
	"group_id" bigint NOT NULL,
	"owner" text NOT NULL,
	"state" text NOT NULL,
	"batch_id" bigint NOT NULL,
	"count" integer NOT NULL,
	CONSTRAINT "group_totals_group_id_owner_state_batch_id_pk" PRIMARY KEY("group_id","owner","state","batch_id")
);
--> statement-breakpoint
CREATE TABLE "type_counts" (
	"group_id" bigint NOT NULL,
	"owner" text NOT NULL,
	"state" text NOT NULL,
	"type_key" text NOT NULL,
	"event_type" text,
	"hour" timestamp (3) with time zone NOT NULL,
	"count" integer NOT NULL,
	CONSTRAINT "type_counts_group_id_owner_state_type_key_hour_pk" PRIMARY KEY("group_id","owner","state","type_key","hour")
);
--> statement-breakpoint
DROP INDEX "dead_letters_latest";--> statement-breakpoint
DROP INDEX "attempts_by_batch";--> statement-breakpoint
DROP INDEX "dead_letters_by_group";--> statement-breakpoint
ALTER TABLE "events" ADD COLUMN "held_for" bigint;--> statement-breakpoint
ALTER TABLE "idempotency_keys" ADD COLUMN "subject" text;--> statement-breakpoint
CREATE INDEX "dead_letters_open_since" ON "dead_letters" USING btree ("group_id","owner","first_attempt_at") WHERE closed_at is null and batch_id is null;--> statement-breakpoint
CREATE INDEX "events_received" ON "events" USING btree ("key") WHERE endpoint is not null;--> statement-breakpoint
CREATE INDEX "events_held" ON "events" USING btree ("held_for") WHERE held_for is not null;--> statement-breakpoint
CREATE INDEX "idempotency_keys_subject" ON "idempotency_keys" USING btree ("subject") WHERE subject is not null;--> statement-breakpoint
CREATE INDEX "dead_letters_by_group" ON "dead_letters" USING btree ("group_id",state collate "C","last_attempt_at","id");