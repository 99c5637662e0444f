#include "common/base/embedded.h"

#include "common/base/text.h"

const char *embedded_text(const EmbeddedFile *files, const char *name)
{
    const EmbeddedFile *file = files;
    while (file->name != NULL && !text_equal(file->name, name))
        file++;
    return file->text;
}
