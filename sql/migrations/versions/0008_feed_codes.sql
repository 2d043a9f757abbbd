-- Codes from a feed's own column. They wait here until their day has passed its checks.
CREATE TABLE feed_code (
    file_id integer NOT NULL REFERENCES file,
    retailer_id integer NOT NULL,
    observed_on date NOT NULL,
    line bigint NOT NULL,
    name text NOT NULL,
    code text NOT NULL,
    -- The file stores it as a number, so 1.1 may have been 1.10.
    is_number boolean NOT NULL
);
