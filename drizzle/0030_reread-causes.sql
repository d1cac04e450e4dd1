-- Stored errors are read again, since an attempt that may have arrived now decides their cause and category.
-- Bodies are indexed again too, since masks now reach the tasks that follow a Celery task.
UPDATE destinations d SET reindexed_through = 0 WHERE EXISTS (SELECT FROM dead_letters WHERE destination = d.slug);
