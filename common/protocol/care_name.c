#include "common/protocol/care_name.h"

#include "common/base/text.h"

/* These say nothing of the kind of care. Nor does a number or a single letter. */
#define GENERAL_WORDS                                                                             \
    "adult,and,appointment,card,care,clinic,clinical,consultation,encounter,follow,followup,for," \
    "form,general,health,initial,note,of,outpatient,patient,return,review,service,services,the,"  \
    "treatment,up,visit,clinique,de,des,du,et,fiche,la,le,suivi,visite,consulta,da,do,ficha,"     \
    "seguimento"

static bool names_care(const char *word)
{
    return g_utf8_strlen(word, -1) > 1 && !g_ascii_isdigit(*word) &&
           !text_list_has(GENERAL_WORDS, word);
}

bool care_names_agree(const char *name, const char *other)
{
    if (name == NULL || other == NULL)
        return false;
    g_auto(GStrv) words = g_str_tokenize_and_fold(name, NULL, NULL);
    g_auto(GStrv) others = g_str_tokenize_and_fold(other, NULL, NULL);
    for (char **word = words; *word != NULL; word++)
        if (g_strv_contains((const char *const *)others, *word) && names_care(*word))
            return true;
    return text_alike(name, other);
}
