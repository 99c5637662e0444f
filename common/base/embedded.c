#include "common/base/embedded.h"

#include "common/base/text.h"

const char *embedded_text(const char *name)
{
    const EmbeddedFile *file = EMBEDDED_FILES;
    while (file->name != NULL && !text_equal(file->name, name))
        file++;
    return file->text;
}
