-- What the schema file cannot say about the tables of the migration before this one.
SELECT 1;
