-- name: products_by_name
SELECT name_id, count(*) FROM product_state JOIN listing USING (listing_id) GROUP BY name_id;

-- name: is_overtaken
SELECT EXISTS (
    SELECT FROM release JOIN run USING (run_id)
    WHERE kind = 'refit' AND published_at > (SELECT started_at FROM run WHERE run_id = :run_id)
);
