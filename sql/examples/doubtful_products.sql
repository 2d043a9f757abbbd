-- The assignments most worth a look, with each method's own cluster.
SELECT retailer, name, category_label, confidence, mac_cluster, a2snmf_cluster
FROM pub.product
WHERE is_outlier
ORDER BY confidence NULLS FIRST, name
LIMIT 50;
