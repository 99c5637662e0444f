-- Until when a visit's patient may act on something that is no longer so, for the call list.
-- Planning fills it in.

ALTER TABLE appointment
    ADD COLUMN IF NOT EXISTS misled_until BIGINT,
    ADD KEY IF NOT EXISTS misled (tenant_id, misled_until),
    ADD KEY IF NOT EXISTS by_replaced (replaces_id);

ALTER TABLE message DROP KEY IF EXISTS notices;

UPDATE tenant SET replan_after = '';
