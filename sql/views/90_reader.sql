DO $$ BEGIN
    IF to_regrole('shelfsort_reader') IS NOT NULL THEN
        GRANT USAGE ON SCHEMA pub TO shelfsort_reader;
        GRANT SELECT ON ALL TABLES IN SCHEMA pub TO shelfsort_reader;
    END IF;
END $$;
