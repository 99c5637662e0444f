/* When the newest word on each topic was written. A topic is a visit, or a number and a sender. */
#pragma once

#include "common/crypto/crypto.h"
#include "processor/rules/replies/word_order.h"
#include "processor/store/store.h"

/* Each locks the topic, says how the word stands, and keeps its time if it is heeded. */

/* A STOP or a START. The journal has its time with the opt-out. */
MUST_USE bool last_words_take_consent(Store *store, const char *phone, const char *sender,
                                      WordTime word, bool is_stop, WordOrder *order,
                                      GError **error);
/* A word that confirms or cancels. Its time is journalled. */
MUST_USE bool last_words_take_answer(Store *store, const Id *appointment_id, WordTime word,
                                     WordOrder *order, GError **error);
