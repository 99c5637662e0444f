-- The audit list is purged with the other records.

ALTER TABLE audit ADD KEY IF NOT EXISTS by_time (at);
