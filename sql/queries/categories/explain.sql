-- name: name_to_explain
SELECT
    a.category_id, a.category_label AS label, a.mac_cluster, a.a2snmf_cluster, f.encoder, f.cleaned,
    f.vector, k.words, (SELECT listings FROM word_summary WHERE word = '') AS listings
FROM live_assignment a
JOIN name_feature f USING (name_id)
JOIN listing USING (name_id)
JOIN listing_key k USING (listing_id)
WHERE name_id = :name_id AND a.category_id IS NOT NULL
ORDER BY f.encoder = (SELECT encoder FROM model_version ORDER BY release_id DESC LIMIT 1) DESC
LIMIT 1;

-- name: word_counts
SELECT word, listings FROM word_summary WHERE word = ANY(CAST(:words AS text[]));

-- name: names_around
-- A sample of the category, and names that match one of the text searches.
WITH wanted AS (
    SELECT name_id, bool_or(is_sampled) AS is_sampled
    FROM (
        (
            SELECT name_id, true AS is_sampled FROM assignment
            WHERE category_id = :category_id AND to_release IS NULL
            ORDER BY hashint4(name_id)
            LIMIT :sample
        )
        UNION ALL
        SELECT name_id, false
        FROM unnest(CAST(:queries AS tsquery[])) query
        CROSS JOIN LATERAL (
            SELECT listing_id FROM listing_key WHERE lexemes(words) @@ query LIMIT :sharing
        ) sharing
        JOIN listing USING (listing_id)
    ) both_kinds
    GROUP BY name_id
)
SELECT name_id, is_sampled, found.*
FROM wanted
CROSS JOIN LATERAL (
    SELECT name, product_id, category_id, category_label AS label, words, cleaned, vector
    FROM live_assignment
    JOIN name USING (name_id)
    JOIN name_feature USING (name_id)
    JOIN listing USING (name_id)
    JOIN listing_key USING (listing_id)
    WHERE name_id = wanted.name_id AND encoder = :encoder AND category_id IS NOT NULL
    LIMIT 1
) found
ORDER BY name_id;

-- name: cluster_votes
SELECT DISTINCT ON (method)
    method, cluster, label, names::float8 / sum(names) OVER (PARTITION BY method) AS share, category_id
FROM cluster_summary JOIN category_version USING (category_id)
WHERE (method, cluster) IN (('MAC', :mac), ('A²SNMF', :a2snmf)) AND to_release IS NULL
ORDER BY method DESC, names DESC, category_id;

-- name: name_codes
-- `only_at` lists the shops, where a span does not cover every product of the name.
WITH span AS (
    SELECT product_id, retailer, c.*, coalesce(c.code, c.status) AS answer
    FROM listing
    JOIN listing_code c USING (listing_id)
    JOIN product USING (product_id)
    JOIN retailer USING (retailer_id)
    WHERE name_id = :name_id
)
SELECT
    c.from_release, r.published_at, c.answer, t.title, c.source, d.decided_by, c.decision_id,
    c.to_release,
    CASE WHEN count(DISTINCT product_id) < (
        SELECT count(DISTINCT product_id) FROM listing JOIN listing_key USING (listing_id)
        WHERE name_id = :name_id
    ) THEN string_agg(DISTINCT retailer, ', ') END AS only_at
FROM span c
JOIN release r ON r.release_id = c.from_release
LEFT JOIN decision d USING (decision_id)
LEFT JOIN active_taxon t USING (code)
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
ORDER BY c.from_release, answer;

-- name: name_history
SELECT
    a.from_release, r.published_at, r.reason, a.category_id, c.label, a.source, leader.name AS follows,
    a.confidence, a.is_outlier, a.mac_cluster, a.a2snmf_cluster,
    (SELECT coalesce(settings ->> 'method', 'auto') FROM run WHERE run_id = r.run_id) AS method
FROM assignment a
JOIN release r ON r.release_id = a.from_release
LEFT JOIN name leader ON leader.name_id = a.follows
LEFT JOIN category_version c ON c.category_id = a.category_id
    AND c.from_release <= a.from_release AND (c.to_release IS NULL OR c.to_release > a.from_release)
WHERE a.name_id = :name_id
ORDER BY a.from_release;

-- name: kind_of_name
SELECT kind, sureness, words FROM name_kind WHERE name_id = :name_id;
