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
ALTER TABLE "collectors" ADD COLUMN "queues" text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE "collectors" ADD COLUMN "pattern" text;--> statement-breakpoint
ALTER TABLE "collectors" ADD COLUMN "except_queues" text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "archived_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "merged_into" text;--> statement-breakpoint
ALTER TABLE "endpoints" ADD COLUMN "archived_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "collected_from" ADD CONSTRAINT "collected_from_dead_letter_id_dead_letters_id_fk" FOREIGN KEY ("dead_letter_id") REFERENCES "public"."dead_letters"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "collector_queues" ADD CONSTRAINT "collector_queues_collector_collectors_slug_fk" FOREIGN KEY ("collector") REFERENCES "public"."collectors"("slug") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "left_messages_by_digest" ON "left_messages" USING btree ("digest");--> statement-breakpoint
CREATE INDEX "left_messages_by_item" ON "left_messages" USING btree ("dead_letter_id");--> statement-breakpoint
CREATE INDEX "left_messages_by_queue" ON "left_messages" USING btree ("collector","queue","gone_at","batch_id");--> statement-breakpoint
CREATE INDEX "left_messages_gone" ON "left_messages" USING btree ("gone_at") WHERE gone_at is not null;--> statement-breakpoint
CREATE INDEX "left_messages_leaving" ON "left_messages" USING btree ("batch_id") WHERE not is_sent;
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
