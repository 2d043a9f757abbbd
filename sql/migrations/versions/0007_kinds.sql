-- What the lexicon makes of each name, and the top level of the tree of categories.

-- A cache, read again when the lexicon changes. An unknown name has no kind and no codes.
CREATE TABLE name_kind (
    name_id integer PRIMARY KEY,
    lexicon text COLLATE "C" NOT NULL,
    kind text,
    coicop2018 text,
    ecoicop text,
    sureness real NOT NULL CHECK (sureness BETWEEN 0 AND 1),
    -- The words that gave the kind. Empty if an encoder guessed it.
    words text NOT NULL
);

-- Null for a category that was labelled before there was a lexicon.
ALTER TABLE category_version ADD COLUMN section_label text;
