ALTER TABLE "tokens" ADD COLUMN "access" text DEFAULT 'full' NOT NULL;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "destinations" text[];--> statement-breakpoint
ALTER TABLE "batches" ADD COLUMN "via" text;