-- The marks are notes now.
DROP TABLE IF EXISTS call_only;
