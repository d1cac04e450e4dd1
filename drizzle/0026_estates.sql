CREATE TABLE "collected_from" (
	"dead_letter_id" bigint PRIMARY KEY NOT NULL,
	"collector" text NOT NULL,
	"queue" text NOT NULL,
	"url" text,
	"is_removed" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "collector_queues" (
	"collector" text NOT NULL,
	"name" text NOT NULL,
	"passed_over" text,
	"taken_at" timestamp (3) with time zone DEFAULT nixie_now() NOT NULL,
	"cursor" text,
	"last_contact_at" timestamp (3) with time zone,
	"last_message_at" timestamp (3) with time zone,
	"backlog" bigint,
	"collected_count" bigint DEFAULT 0 NOT NULL,
	"last_error" text,
	"notice" text,
	"notice_count" bigint,
	"missed_count" bigint DEFAULT 0 NOT NULL,
	"has_missed_more" boolean DEFAULT false NOT NULL,
	CONSTRAINT "collector_queues_collector_name_pk" PRIMARY KEY("collector","name")
);
--> statement-breakpoint
CREATE TABLE "left_messages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"collector" text NOT NULL,
	"queue" text NOT NULL,
	"digest" "bytea" NOT NULL,
	"dead_letter_id" bigint,
	"batch_id" bigint,
	"is_sent" boolean DEFAULT true NOT NULL,
	"is_read" boolean DEFAULT true NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT nixie_now() NOT NULL,
	"gone_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "held_alarms" (
	"group_id" bigint NOT NULL,
	"team" text NOT NULL,
	"destination" text NOT NULL,
	"topic" text NOT NULL,
	"left_before" integer NOT NULL,
	"is_taken_up" boolean DEFAULT false NOT NULL,
	"look_at" timestamp (3) with time zone DEFAULT nixie_now() NOT NULL,
	CONSTRAINT "held_alarms_group_id_team_pk" PRIMARY KEY("group_id","team")
);
--> statement-breakpoint
CREATE TABLE "rule_items" (
	"rule" text NOT NULL,
	"dead_letter_id" bigint NOT NULL,
	"due_at" timestamp (3) with time zone,
	CONSTRAINT "rule_items_rule_dead_letter_id_pk" PRIMARY KEY("rule","dead_letter_id")
);
--> statement-breakpoint
CREATE TABLE "rule_runs" (
	"batch_id" bigint PRIMARY KEY NOT NULL,
	"rule" text NOT NULL,
	"destination" text NOT NULL,
	"action" text NOT NULL,
	"taken" integer NOT NULL,
	"is_approved" boolean NOT NULL,
	"is_asked" boolean DEFAULT false NOT NULL,
	"sent" integer DEFAULT 0 NOT NULL,
	"healed" integer DEFAULT 0 NOT NULL,
	"healed_ms" bigint DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT nixie_now() NOT NULL,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "rule_tries" (
	"dead_letter_id" bigint PRIMARY KEY NOT NULL,
	"destination" text NOT NULL,
	"count" integer NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"batch_id" bigint NOT NULL,
	"sha256" "bytea",
	"is_corrected" boolean NOT NULL,
	"healed_ms" bigint
);
--> statement-breakpoint
CREATE TABLE "rules" (
	"slug" text PRIMARY KEY NOT NULL,
	"destination" text NOT NULL,
	"owner" text NOT NULL,
	"q" text NOT NULL,
	"shown_q" text NOT NULL,
	"action" text NOT NULL,
	"reason" text NOT NULL,
	"after_ms" integer NOT NULL,
	"max_per_item" integer NOT NULL,
	"max_per_day" integer NOT NULL,
	"pace" text NOT NULL,
	"patch" text,
	"patch_by" uuid,
	"patch_sensitivity" "sensitivity" DEFAULT 'standard' NOT NULL,
	"author_id" uuid NOT NULL,
	"version" uuid DEFAULT gen_random_uuid() NOT NULL,
	"group_shape" text NOT NULL,
	"enabled" boolean NOT NULL,
	"status_reason" text,
	"started_at" timestamp (3) with time zone DEFAULT nixie_now() NOT NULL,
	"approved_by" uuid,
	"approved_hash" text,
	"approved_at" timestamp (3) with time zone,
	"approval_expires_at" timestamp (3) with time zone,
	"seen_through" bigint DEFAULT 0 NOT NULL,
	"is_full" boolean DEFAULT false NOT NULL,
	"batch_id" bigint,
	"rests_until" timestamp (3) with time zone DEFAULT nixie_now() NOT NULL,
	"echo_count" integer DEFAULT 0 NOT NULL,
	"echo_since" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT nixie_now() NOT NULL,
	CONSTRAINT "rules_approval" CHECK (num_nulls(approved_by, approved_hash, approved_at, approval_expires_at) in (0, 4))
);
--> statement-breakpoint
ALTER TABLE "batches" ADD COLUMN "rule" text;--> statement-breakpoint
ALTER TABLE "collectors" ADD COLUMN "queues" text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE "collectors" ADD COLUMN "pattern" text;--> statement-breakpoint
ALTER TABLE "collectors" ADD COLUMN "except_queues" text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "archived_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "merged_into" text;--> statement-breakpoint
ALTER TABLE "endpoints" ADD COLUMN "archived_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "collected_from" ADD CONSTRAINT "collected_from_dead_letter_id_dead_letters_id_fk" FOREIGN KEY ("dead_letter_id") REFERENCES "public"."dead_letters"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "collector_queues" ADD CONSTRAINT "collector_queues_collector_collectors_slug_fk" FOREIGN KEY ("collector") REFERENCES "public"."collectors"("slug") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rule_items" ADD CONSTRAINT "rule_items_rule_rules_slug_fk" FOREIGN KEY ("rule") REFERENCES "public"."rules"("slug") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rules" ADD CONSTRAINT "rules_destination_destinations_slug_fk" FOREIGN KEY ("destination") REFERENCES "public"."destinations"("slug") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rules" ADD CONSTRAINT "rules_owner_teams_slug_fk" FOREIGN KEY ("owner") REFERENCES "public"."teams"("slug") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rules" ADD CONSTRAINT "rules_patch_by_users_id_fk" FOREIGN KEY ("patch_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rules" ADD CONSTRAINT "rules_author_id_users_id_fk" FOREIGN KEY ("author_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rules" ADD CONSTRAINT "rules_approved_by_users_id_fk" FOREIGN KEY ("approved_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "left_messages_by_digest" ON "left_messages" USING btree ("digest");--> statement-breakpoint
CREATE INDEX "left_messages_by_item" ON "left_messages" USING btree ("dead_letter_id");--> statement-breakpoint
CREATE INDEX "left_messages_by_queue" ON "left_messages" USING btree ("collector","queue","gone_at","batch_id");--> statement-breakpoint
CREATE INDEX "left_messages_gone" ON "left_messages" USING btree ("gone_at") WHERE gone_at is not null;--> statement-breakpoint
CREATE INDEX "left_messages_leaving" ON "left_messages" USING btree ("batch_id") WHERE not is_sent;--> statement-breakpoint
CREATE INDEX "rule_items_due" ON "rule_items" USING btree ("rule","due_at","dead_letter_id");--> statement-breakpoint
CREATE INDEX "rule_runs_by_rule" ON "rule_runs" USING btree ("rule","created_at");--> statement-breakpoint
CREATE INDEX "rule_runs_by_destination" ON "rule_runs" USING btree ("destination","created_at");--> statement-breakpoint
CREATE INDEX "rule_tries_by_body" ON "rule_tries" USING btree ("destination","sha256","at","count");--> statement-breakpoint
CREATE INDEX "rules_by_destination" ON "rules" USING btree ("destination");
--> statement-breakpoint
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

--> statement-breakpoint
-- What RabbitMQ and SQS collectors have removed so far can be given back, unless their address or queue has changed since.
INSERT INTO "collected_from" ("dead_letter_id", "collector", "queue", "url", "is_removed")
SELECT d.id, c.slug,
  CASE WHEN c.kind = 'sqs' THEN substring(rtrim(coalesce(nullif(c.queue, ''), c.url), '/') FROM '[^/]*$') ELSE c.queue END,
  c.url, true
FROM (
  SELECT c.*, greatest(c.created_at, (
    SELECT max(a.at) FROM audit_records a
    WHERE a.action = 'collector.updated' AND strpos(a.details, '"collector":"' || c.slug || '"') > 0
      AND a.details ~ '"(url|queue)":\{"from"')) AS since
  FROM collectors c WHERE c.kind IN ('rabbitmq', 'sqs')
) c JOIN dead_letters d ON d.source = c.slug AND d.created_at >= c.since
  JOIN events e ON e.key = d.event_key AND e.endpoint IS NULL
WHERE EXISTS (
  SELECT FROM collector_destinations l WHERE l.collector = c.slug AND l.destination = coalesce(d.moved_from, d.destination))
ON CONFLICT DO NOTHING;

--> statement-breakpoint
UPDATE "alert_channels" SET "alerts" = "alerts" || '{rule.stopped}' WHERE 'batch.paused' = ANY ("alerts");
--> statement-breakpoint
UPDATE "alert_channels" SET "alerts" = "alerts" || '{rule.requested}' WHERE 'approval.requested' = ANY ("alerts");
