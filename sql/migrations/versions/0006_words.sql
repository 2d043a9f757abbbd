-- A verdict is a person's code and a series is a line of prices, so feeds get words of their own.

ALTER TABLE feed RENAME verdict TO ruling;
ALTER TABLE feed RENAME series TO lineage;

-- Replacing a view cannot rename its columns. A new database has no views yet.
ALTER VIEW IF EXISTS wanted_feed RENAME verdict TO ruling;
ALTER VIEW IF EXISTS wanted_feed RENAME series TO lineage;
ALTER VIEW IF EXISTS feed_status RENAME verdict TO ruling;
ALTER VIEW IF EXISTS feed_status RENAME series TO lineage;
