-- name: page_state
-- The live release, the decision that led to this page, and the person's latest that still stand.
SELECT
    (SELECT coalesce(max(release_id), 0) FROM release) AS release,
    CAST(:done AS text) AS done,
    made.summary AS made,
    (
        SELECT coalesce(json_agg(json_build_array(decision_id, summary) ORDER BY decision_id DESC), '[]')
        FROM (
            SELECT decision_id, left(summary, 200) AS summary FROM decision d
            WHERE decided_by = :who AND undoes IS NULL AND kind NOT IN ('freeze', 'taxonomy')
                AND (SELECT true FROM decision WHERE undoes = d.decision_id) IS NULL
            ORDER BY decision_id DESC
            LIMIT 30
        ) own
    ) AS undoable
FROM (SELECT) one
LEFT JOIN decision made
    ON made.decision_id = CAST(substring(:done FROM '^[0-9]{1,9}$') AS integer);

-- name: list_decisions
-- Those with all the words, each with a product or a category that it was about.
SELECT d.*, product_id, coalesce(
    v.category_id,
    (about.detail ->> 'category_id')::integer,
    CASE WHEN about.kind IN ('rename', 'merge', 'split') THEN (
        SELECT max(category_id) FROM category_version WHERE about.release_id IN (from_release, to_release)
    ) END
) AS category_id
FROM (
    SELECT decision_id, kind, summary, decided_by, decided_at, undone_by FROM pub.decision
    WHERE NOT EXISTS (
        SELECT FROM unnest(CAST(:words AS text[])) word
        WHERE word <> decision_id::text AND strpos(lower(decided_by || ' ' || summary), lower(word)) = 0
    )
    ORDER BY decision_id DESC
    LIMIT :limit OFFSET :offset
) d
JOIN decision own USING (decision_id)
JOIN decision about ON about.decision_id = coalesce(own.undoes, own.decision_id)
LEFT JOIN LATERAL (
    SELECT category_id, coalesce(product_id, (
        SELECT min(product_id) FROM listing_key JOIN listing USING (listing_id)
        JOIN product_state USING (product_id) WHERE name_key = verdict.name_key
    )) AS product_id
    FROM verdict WHERE decision_id = about.decision_id AND about.kind <> 'code names'
    UNION ALL
    SELECT NULL, new_product_id FROM link WHERE decision_id = about.decision_id
    LIMIT 1
) v ON true
ORDER BY d.decision_id DESC;
