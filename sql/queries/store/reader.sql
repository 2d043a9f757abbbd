-- name: become_reader
SET TRANSACTION READ ONLY;
SET LOCAL ROLE shelfsort_reader;
SET LOCAL search_path = pub, public;
SET LOCAL cursor_tuple_fraction = 1;

-- name: open_result
-- OPEN takes one statement only, so the text cannot end the transaction and go on as the owner.
SELECT set_config('shelfsort.query', :query, true);
DO $$
DECLARE result refcursor := 'result';
BEGIN
    OPEN result NO SCROLL FOR EXECUTE current_setting('shelfsort.query');
END $$;
