CREATE TABLE "left_out_items" (
	"batch_id" bigint NOT NULL,
	"position" smallint NOT NULL,
	"ids" text NOT NULL,
	CONSTRAINT "left_out_items_batch_id_position_pk" PRIMARY KEY("batch_id","position")
);
--> statement-breakpoint
ALTER TABLE "batch_items" ADD COLUMN "warnings" text;--> statement-breakpoint
ALTER TABLE "batches" ADD COLUMN "rate_limited_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "left_out_items" ADD CONSTRAINT "left_out_items_batch_id_batches_id_fk" FOREIGN KEY ("batch_id") REFERENCES "public"."batches"("id") ON DELETE cascade ON UPDATE no action;