-- What visitors did. A visitor, a session and an event's id are 64 bits of a keyed hash.

-- What an event is about: an item of the catalogue, or else a page. Events hold these keys, which
-- have no gaps.
CREATE TABLE subjects (
    key INTEGER PRIMARY KEY,
    item_id TEXT UNIQUE,  -- By id, so that events outlive a replacement of the catalogue.
    identity INTEGER UNIQUE REFERENCES identities,
    CHECK ((item_id IS NULL) != (identity IS NULL))
);

-- Events are numbered as they come, and kept in segments; `event_rows.py` has the format.
CREATE TABLE event_segments (
    last INTEGER PRIMARY KEY,  -- The number of its last event.
    count INTEGER NOT NULL,
    oldest REAL NOT NULL,  -- The time from which its first event to expire counts its days.
    archive INTEGER NOT NULL,  -- It was past its time when it came, so all count from then.
    marks BLOB NOT NULL,  -- A number for each event, by which a repeat is known.
    events BLOB NOT NULL
);

-- Each answer that a visitor was shown under a page, once however often they came back.
CREATE TABLE impressions (
    visitor INTEGER NOT NULL,
    model TEXT NOT NULL,
    page INTEGER NOT NULL REFERENCES subjects,
    other INTEGER NOT NULL REFERENCES subjects,
    position INTEGER NOT NULL,  -- From 0.
    clicked INTEGER NOT NULL,
    day INTEGER NOT NULL,  -- Since 1970.
    fixed INTEGER NOT NULL DEFAULT 0,  -- Chance did not choose the model, so it is not compared.
    PRIMARY KEY (visitor, model, page, other)
) WITHOUT ROWID;

-- The sums of the default model's impressions, which its lists learn from.
CREATE TABLE click_counts (
    page INTEGER NOT NULL,
    other INTEGER NOT NULL,
    position INTEGER NOT NULL,
    shown INTEGER NOT NULL,
    clicked INTEGER NOT NULL,
    PRIMARY KEY (page, other, position)
) WITHOUT ROWID;

-- Who was erased and when, so that a restore can erase them again. A person is a keyed hash.
CREATE TABLE erasures (
    person INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (person, time)
) WITHOUT ROWID;

-- Counters and settings; a missing row has its default.
CREATE TABLE event_state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- The fit for personal lists, kept like `rating_model`.
CREATE TABLE event_model (checksum INTEGER NOT NULL, arrays BLOB NOT NULL);

CREATE TRIGGER count_impression AFTER INSERT ON impressions WHEN NEW.model = 'blend' BEGIN
    INSERT INTO click_counts VALUES (NEW.page, NEW.other, NEW.position, 1, NEW.clicked)
    ON CONFLICT DO UPDATE SET shown = shown + 1, clicked = clicked + NEW.clicked;
END;

CREATE TRIGGER uncount_impression AFTER DELETE ON impressions WHEN OLD.model = 'blend' BEGIN
    UPDATE click_counts SET shown = shown - 1, clicked = clicked - OLD.clicked
    WHERE (page, other, position) = (OLD.page, OLD.other, OLD.position);
    DELETE FROM click_counts
    WHERE (page, other, position, shown) = (OLD.page, OLD.other, OLD.position, 0);
END;

CREATE TRIGGER subjects_last BEFORE DELETE ON subjects BEGIN
    SELECT raise(ABORT, 'a subject is never deleted');
END;

CREATE TRIGGER subjects_follow_items AFTER UPDATE OF id ON items BEGIN
    UPDATE OR IGNORE subjects SET item_id = new.id WHERE item_id = old.id;
END;
