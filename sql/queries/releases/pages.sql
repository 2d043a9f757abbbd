-- name: page_state
-- The live release, the decision that led to this page, and the one that the person can undo.
SELECT
    (SELECT coalesce(max(release_id), 0) FROM release) AS release,
    CAST(:done AS text) AS done,
    made.summary AS made,
    own.decision_id AS undoable, own.summary AS undoable_summary
FROM (SELECT) one
LEFT JOIN decision made
    ON made.decision_id = CAST(substring(:done FROM '^[0-9]{1,9}$') AS integer)
LEFT JOIN (
    SELECT * FROM decision d
    WHERE decided_by = :who AND undoes IS NULL
        AND (SELECT true FROM decision WHERE undoes = d.decision_id) IS NULL
    ORDER BY decision_id DESC
    LIMIT 1
) own ON own.kind NOT IN ('freeze', 'taxonomy');

-- name: list_decisions
SELECT decision_id, kind, summary, decided_by, decided_at, undone_by FROM pub.decision
ORDER BY decision_id DESC
LIMIT :limit OFFSET :offset;
