-- name: has_names_to_review
SELECT EXISTS (SELECT FROM live_code WHERE status = 'to review');

-- name: names_to_review
-- Those whose decision a new taxonomy has split or dropped, with the codes it may have become.
SELECT DISTINCT ON (n.name_id)
    n.name_id, n.name, a.category_id, a.category_label, 'was ' || v.answer AS reason,
    coalesce(g.codes, '{}') AS codes, NULL AS kind,
    ARRAY(
        SELECT code FROM code_mapping
        WHERE taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy)
            AND (from_taxonomy_id, from_code) = (v.taxonomy_id, v.answer)
        ORDER BY code
    ) AS heirs
FROM (SELECT * FROM live_code WHERE status = 'to review' ORDER BY listing_id LIMIT 10 * :limit) c
JOIN listing l USING (listing_id)
JOIN listing_key k USING (listing_id)
JOIN name n USING (name_id)
JOIN live_assignment a USING (name_id)
LEFT JOIN suggestion g USING (name_id)
CROSS JOIN LATERAL (
    (SELECT * FROM verdict WHERE name_key = k.name_key AND decision_id = c.decision_id)
    UNION ALL
    (SELECT * FROM verdict WHERE decision_id = c.decision_id)
    LIMIT 1
) v
ORDER BY n.name_id
LIMIT :limit;

-- name: open_names
SELECT
    n.name_id, n.name, a.category_id, a.category_label, g.reason, g.codes, k.kind, g.position,
    '{}'::text[] AS heirs
FROM (
    SELECT * FROM suggestion g
    WHERE (
        -- As a value, so that it is worked out only for the rows that are read.
        SELECT bool_or(c.listing_id IS NULL)
        FROM listing JOIN listing_key USING (listing_id) JOIN assignment USING (name_id)
        LEFT JOIN live_code c USING (listing_id)
        WHERE name_id = g.name_id AND assignment.to_release IS NULL
    )
    ORDER BY position, name_id
    LIMIT :limit
) g
JOIN name n USING (name_id)
JOIN live_assignment a USING (name_id)
LEFT JOIN name_kind k USING (name_id)
ORDER BY position, name_id;

-- name: fresh_answers
-- People's standing answers on names, given since the classifier's run began. The latest come first.
WITH fresh AS (
    SELECT verdict_id, name_key, live_answer FROM standing_verdict
    WHERE name_key IS NOT NULL AND live_answer IS NOT NULL AND decision_id IN (
        SELECT decision_id FROM decision WHERE decided_at > (
            SELECT started_at FROM classifier JOIN run USING (run_id)
            ORDER BY classifier_id DESC LIMIT 1
        )
    )
    ORDER BY verdict_id DESC
    LIMIT :most
)
SELECT kind, category_id, codes, live_answer AS answer
FROM (SELECT DISTINCT ON (name_key) * FROM fresh ORDER BY name_key, verdict_id DESC) latest
CROSS JOIN LATERAL (
    SELECT kind, category_id, codes
    FROM listing_key JOIN listing USING (listing_id) JOIN assignment USING (name_id)
    JOIN suggestion USING (name_id) LEFT JOIN name_kind USING (name_id)
    WHERE name_key = latest.name_key AND to_release IS NULL
    LIMIT 1
) seen
ORDER BY verdict_id DESC;

-- name: past_decisions_near
-- Candidates only: the latest decisions on names of the same category or of a suggested code.
WITH asked AS (
    SELECT name_id, category_id, codes, encoder, vector
    FROM assignment JOIN name_feature USING (name_id) LEFT JOIN suggestion USING (name_id)
    WHERE name_id = :name_id AND to_release IS NULL
    LIMIT 1
), near AS (
    (
        SELECT listing_id FROM assignment JOIN listing USING (name_id) JOIN live_code c USING (listing_id)
        WHERE category_id = (SELECT category_id FROM asked) AND assignment.to_release IS NULL
            AND c.source = 'person'
        ORDER BY c.decision_id DESC
        LIMIT :most
    ) UNION (
        SELECT listing_id FROM live_code
        WHERE source = 'person' AND code = ANY(CAST((SELECT codes FROM asked) AS text[]))
        ORDER BY decision_id DESC
        LIMIT :most
    )
)
SELECT DISTINCT ON (l.name_id)
    n.name, coalesce(c.code, c.status) AS answer, t.title, d.decided_by, d.decided_at,
    f.vector, asked.vector AS asked
FROM near
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
JOIN live_code c USING (listing_id)
JOIN decision d USING (decision_id)
LEFT JOIN active_taxon t USING (code)
JOIN asked ON asked.name_id <> l.name_id
JOIN name_feature f ON f.name_id = l.name_id AND f.encoder = asked.encoder
ORDER BY l.name_id;

-- name: coding_progress
SELECT CASE status WHEN 'coded' THEN 'by ' || source ELSE coalesce(status, 'open') END, count(*)
FROM product_state LEFT JOIN live_code USING (listing_id)
GROUP BY 1
ORDER BY 2 DESC;
