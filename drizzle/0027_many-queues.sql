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
ALTER TABLE "collectors" ADD COLUMN "queues" text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE "collectors" ADD COLUMN "pattern" text;--> statement-breakpoint
ALTER TABLE "collectors" ADD COLUMN "except_queues" text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE "collector_queues" ADD CONSTRAINT "collector_queues_collector_collectors_slug_fk" FOREIGN KEY ("collector") REFERENCES "public"."collectors"("slug") ON DELETE cascade ON UPDATE no action;