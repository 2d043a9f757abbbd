-- How far each method, on its own, keeps a category's products together.
SELECT
    category_label,
    count(*) AS products,
    count(DISTINCT mac_cluster) AS mac_clusters,
    count(DISTINCT a2snmf_cluster) AS a2snmf_clusters,
    round(avg(confidence)::numeric, 2) AS mean_confidence
FROM pub.product
WHERE category_id IS NOT NULL
GROUP BY category_label
ORDER BY mean_confidence;
