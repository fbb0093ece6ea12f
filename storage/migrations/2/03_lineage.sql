-- For a key or account that a visitor made with a stolen honeytoken, to any depth: the stolen one.
-- It is the value, since a collector may not have that row yet.
ALTER TABLE honeytokens ADD COLUMN made_with TEXT;
CREATE INDEX honeytokens_by_origin ON honeytokens (made_with) WHERE made_with IS NOT NULL;
