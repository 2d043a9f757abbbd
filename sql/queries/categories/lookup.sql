-- name: live_categories
SELECT category_id, label, keywords, examples, parent_label, section_label, is_named
FROM category_version WHERE to_release IS NULL;

-- name: find_names
-- A name as typed, or failing that, the names that contain it in any letter case.
WITH assigned AS NOT MATERIALIZED (
    SELECT name_id, name FROM name JOIN assignment USING (name_id) WHERE to_release IS NULL
), exact AS (
    SELECT name_id, name FROM assigned WHERE name_id = (SELECT name_id FROM name WHERE hash = md5(:name)::uuid)
)
SELECT * FROM exact
UNION ALL (
    SELECT * FROM assigned
    WHERE NOT EXISTS (SELECT FROM exact) AND strpos(lower(name), lower(:name)) > 0
    ORDER BY length(name), name
    LIMIT 6
);

-- name: largest_categories
SELECT label, product_count, examples[1] FROM pub.category ORDER BY product_count DESC, label;
