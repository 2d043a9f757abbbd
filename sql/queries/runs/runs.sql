-- name: stages_of_run
SELECT stage, seconds::float8, counts FROM run_stage WHERE run_id = :run_id ORDER BY finished_at;

-- name: waiting_run
SELECT max(run_id) FROM run WHERE kind = :kind AND status = 'awaiting approval';

-- name: lapse_waiting_runs
UPDATE run SET status = 'not published' WHERE kind = :kind AND status = 'awaiting approval';

-- name: release_of_run
SELECT max(release_id) FROM release WHERE run_id = :run_id;

-- name: rejoin_run
SELECT run_id, settings FROM run WHERE kind = :kind AND airflow_run_id = :airflow_run_id;

-- name: start_run
-- A run that was killed could not say so itself.
UPDATE run SET status = 'failed', error = 'the run was interrupted'
WHERE status = 'running' AND started_at < now() - interval '1 day';
INSERT INTO run (kind, airflow_run_id, settings) VALUES (:kind, :airflow_run_id, :settings)
RETURNING run_id;

-- name: finish_run
UPDATE run SET status = :status, error = :error, finished_at = clock_timestamp() WHERE run_id = :run_id;

-- name: forget_run
DELETE FROM blob WHERE starts_with(key, 'run/' || :run_id || '/');
DELETE FROM run WHERE run_id = :run_id AND NOT EXISTS (SELECT FROM file WHERE run_id = :run_id);

-- name: record_stage
INSERT INTO run_stage (run_id, stage, seconds, counts) VALUES (:run_id, :stage, :seconds, :counts)
ON CONFLICT (run_id, stage) DO UPDATE
SET seconds = excluded.seconds + CASE WHEN :is_shard THEN run_stage.seconds ELSE 0 END,
    counts = excluded.counts, finished_at = excluded.finished_at;

-- name: prune
-- Results are kept for a week, so that a task of a recent run can be cleared and run again.
DELETE FROM blob WHERE key LIKE 'run/%' AND stored_at < now() - interval '7 days';
DELETE FROM blob WHERE key LIKE 'file/%/bytes' AND stored_at < now() - make_interval(days => :file_days);

-- name: last_run
SELECT run_id, started_at, status, error FROM run ORDER BY run_id DESC LIMIT 1;
