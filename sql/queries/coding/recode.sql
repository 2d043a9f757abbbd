-- name: recode_changes
SELECT name, old_answer, new_answer FROM recode_change JOIN name USING (name_id)
ORDER BY old_answer, new_answer, name;

-- name: recode
CREATE TEMP TABLE approved_change ON COMMIT DROP AS SELECT * FROM recode_change;
UPDATE model_answer SET to_release = :release
WHERE to_release IS NULL AND name_id IN (SELECT name_id FROM approved_change);
INSERT INTO model_answer (name_id, taxonomy_id, answer, from_release)
SELECT name_id, (SELECT taxonomy_id FROM active_taxonomy), new_answer, :release
FROM approved_change WHERE new_answer IS NOT NULL;
