-- The pages on review, indices and methods.

-- name: name_by_id
SELECT name FROM name WHERE name_id = :name_id;

-- name: offers_of_name
SELECT product_id, retailer, brand, size, retailer_category
FROM (
    SELECT DISTINCT ON (product_id) * FROM listing JOIN listing_key USING (listing_id)
    WHERE name_id = :name_id
    ORDER BY product_id, listing_id DESC
    LIMIT 6
) offers
JOIN product USING (product_id)
JOIN retailer USING (retailer_id)
ORDER BY retailer;

-- name: size_of_category
SELECT names FROM category_summary WHERE category_id = :id;

-- name: title_of_code
SELECT title FROM active_taxon WHERE code = :code;

-- name: open_links
SELECT * FROM pub.link_suggestion ORDER BY score DESC, new_product_id LIMIT :limit OFFSET :offset;

-- name: rival_link
SELECT decided_by, summary FROM link JOIN standing_decision USING (decision_id)
WHERE (old_product_id, new_product_id) = (:old, :new);

-- name: latest_audit
SELECT audit_id, drawn_by, drawn_at FROM audit ORDER BY audit_id DESC LIMIT 1;

-- name: list_decisions
SELECT decision_id, kind, summary, decided_by, decided_at, undone_by FROM pub.decision
ORDER BY decision_id DESC
LIMIT :limit OFFSET :offset;

-- name: index_state
SELECT release_id, refreshed_at FROM index_refresh;

-- name: index_of_group
SELECT
    period, group_label, index, matched, is_frozen,
    100 * (index / max(index) OVER (
        ORDER BY period RANGE BETWEEN '1 month' PRECEDING AND '1 month' PRECEDING
    ) - 1) AS on_month,
    100 * (index / max(index) OVER (
        ORDER BY period RANGE BETWEEN '1 year' PRECEDING AND '1 year' PRECEDING
    ) - 1) AS on_year
FROM pub.price_index
WHERE grouped_by = :by AND group_id = :group AND method = :method
ORDER BY period;

-- name: index_groups
SELECT * FROM (
    SELECT
        now.group_id, now.group_label, now.index, now.matched,
        100 * (now.index / before.index - 1) AS on_month
    FROM index_value now
    LEFT JOIN index_value before
        ON (before.grouped_by, before.method, before.group_id) = (:by, :method, now.group_id)
        AND before.period = CAST(CAST(:month AS date) - interval '1 month' AS date)
    WHERE (now.grouped_by, now.method, now.period) = (:by, :method, CAST(:month AS date))
        AND strpos(lower(now.group_id || ' ' || now.group_label), lower(:text)) > 0
) groups
ORDER BY abs(on_month) DESC NULLS LAST, group_label
LIMIT :limit OFFSET :offset;

-- name: movers_of_group
SELECT * FROM pub.index_mover
WHERE grouped_by = :by AND group_id = :group AND period = CAST(:month AS date)
ORDER BY abs(contribution) DESC;

-- name: runs_that_clustered
-- The latest fit of every name comes first.
WITH fit AS (
    SELECT
        run_id, kind, status, airflow_run_id, started_at,
        (counts ->> 'methods_agree')::float8 AS agreement,
        (
            SELECT sum(key::integer * value::integer) FROM run_stage, jsonb_each_text(counts -> 'sizes')
            WHERE run_id = run.run_id AND stage = 'rref_subspaces'
        ) AS names,
        kind = 'refit' OR run_id = (
            SELECT run_id FROM release WHERE release_id = (SELECT min(release_id) FROM model_version)
        ) AS is_whole
    FROM run_stage JOIN run USING (run_id)
    WHERE counts ? 'methods_agree'
)
SELECT * FROM fit
ORDER BY run_id = (SELECT max(run_id) FROM fit WHERE is_whole AND status = 'succeeded') DESC, run_id DESC
LIMIT :limit;

-- name: disputed_categories
-- Where the fewest names lie in one cluster of each method.
SELECT category_id, label, names, mac_share, a2snmf_share
FROM category_summary JOIN category_version USING (category_id)
WHERE to_release IS NULL AND names >= 10 AND least(mac_share, a2snmf_share) < 0.9
ORDER BY least(mac_share, a2snmf_share), category_id
LIMIT 10;
