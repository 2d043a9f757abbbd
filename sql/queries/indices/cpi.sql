-- name: publications
SELECT * FROM pub.publication ORDER BY first_month;

-- name: published_values
SELECT period, node, parent, title, has_headline, level, points, weight, covered, source, matched
FROM published_value
WHERE is_regular = :regular AND decision_id IN (SELECT decision_id FROM pub.publication)
ORDER BY period;
