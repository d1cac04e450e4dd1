CREATE TABLE "collected_from" (
	"dead_letter_id" bigint PRIMARY KEY NOT NULL,
	"collector" text NOT NULL,
	"queue" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "collected_from" ADD CONSTRAINT "collected_from_dead_letter_id_dead_letters_id_fk" FOREIGN KEY ("dead_letter_id") REFERENCES "public"."dead_letters"("id") ON DELETE cascade ON UPDATE no action;