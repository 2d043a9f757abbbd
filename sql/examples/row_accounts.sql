-- Where each shop's rows went. Read always equals accepted plus duplicate plus rejected.
SELECT
    retailer,
    status,
    count(DISTINCT observed_on) AS days,
    sum(rows_read) AS read,
    sum(rows_accepted) AS accepted,
    sum(rows_duplicate) AS duplicate,
    sum(rows_rejected) AS rejected
FROM pub.feed
GROUP BY retailer, status
ORDER BY retailer, status;
