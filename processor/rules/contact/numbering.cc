#include "processor/rules/contact/numbering.h"

#include <phonenumbers/phonenumberutil.h>

#include <string>

using i18n::phonenumbers::PhoneNumber;
using i18n::phonenumbers::PhoneNumberUtil;

NumberGrade numbering_read(const char *digits, const char *region, Phone *phone)
{
    const PhoneNumberUtil *library = PhoneNumberUtil::GetInstance();
    PhoneNumber number;
    *phone = Phone{};
    if (library->Parse(digits, region, &number) != PhoneNumberUtil::NO_PARSING_ERROR ||
        library->IsPossibleNumberWithReason(number) != PhoneNumberUtil::IS_POSSIBLE ||
        number.national_number() == 0)
        return NUMBER_IMPOSSIBLE;
    std::string formatted;
    library->Format(number, PhoneNumberUtil::E164, &formatted);
    formatted.copy(phone->text, sizeof phone->text - 1);
    return library->IsValidNumber(number) ? NUMBER_VALID : NUMBER_POSSIBLE;
}

bool numbering_knows_region(const char *region)
{
    return PhoneNumberUtil::GetInstance()->GetCountryCodeForRegion(region) != 0;
}
