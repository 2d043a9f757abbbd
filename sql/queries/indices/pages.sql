-- name: open_links
SELECT * FROM pub.link_suggestion ORDER BY score DESC, new_product_id LIMIT :limit OFFSET :offset;

-- name: rival_link
SELECT decided_by, summary FROM link JOIN standing_decision USING (decision_id)
WHERE (old_product_id, new_product_id) = (:old, :new);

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
