-- Room for the attendance came_elsewhere, and a mark for the misses that used to count as rebooked.

ALTER TABLE appointment
    MODIFY attendance VARCHAR(20) CHARACTER SET ascii,
    ADD COLUMN IF NOT EXISTS untraced BOOL NOT NULL DEFAULT 0;

ALTER TABLE attendance_count MODIFY attendance VARCHAR(20) CHARACTER SET ascii NOT NULL;

-- Any later booking used to count as a rebooking. Such a miss is now listed, but gets no late text.
UPDATE appointment SET untraced = 1 WHERE keeping = 0 AND attendance = 'rebooked';

UPDATE tenant SET replan_after = '';

-- Figures that were counted ahead lack the new attendances.
DELETE FROM kept_figure;
