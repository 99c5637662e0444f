/* Publishes that wait for the broker's confirm, which may come in any order and for many at once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CONFIRM_WINDOW 2048
#define CONFIRM_WINDOW_BYTES ((size_t)2 * 1024 * 1024)

/* All zeroes is a new channel's. */
typedef struct {
    uint64_t published; /* the broker numbers publishes from 1 */
    uint64_t settled;   /* every publish up to this one is confirmed */
    int64_t settled_mark;
    size_t bytes;
    struct {
        int64_t mark;
        uint32_t size;
        bool confirmed;
    } ring[CONFIRM_WINDOW];
} Confirms;

bool confirms_have_room(const Confirms *confirms);
void confirms_expect(Confirms *confirms, int64_t mark, size_t size);
void confirms_receive(Confirms *confirms, uint64_t number, bool and_earlier);
