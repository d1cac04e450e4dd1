ALTER TABLE "destinations" ADD COLUMN "archived_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "merged_into" text;--> statement-breakpoint
ALTER TABLE "endpoints" ADD COLUMN "archived_at" timestamp (3) with time zone;