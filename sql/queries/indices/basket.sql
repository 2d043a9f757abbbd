-- name: standing_weights
SELECT year, code, coalesce(retailer, '') AS retailer, weight, decision_id,
    (taxonomy_id, code) IN (SELECT taxonomy_id, code FROM unchanged_code) OR code = 'all' AS is_known
FROM standing_weight
ORDER BY year, code, retailer;

-- name: standing_series
SELECT code, period, index,
    (taxonomy_id, code) IN (SELECT taxonomy_id, code FROM unchanged_code) AS is_known
FROM standing_series
ORDER BY code, period;
