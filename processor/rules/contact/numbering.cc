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
        number.national_number() == 0)
        return NUMBER_IMPOSSIBLE;
    std::string formatted;
    library->Format(number, PhoneNumberUtil::E164, &formatted);
    formatted.copy(phone->text, sizeof phone->text - 1);
    const PhoneNumberUtil::PhoneNumberType type = library->GetNumberType(number);
    phone->is_valid = type != PhoneNumberUtil::UNKNOWN;
    phone->is_landline = type == PhoneNumberUtil::FIXED_LINE;
    if (phone->is_valid)
        return NUMBER_VALID;
    const auto length = library->IsPossibleNumberForTypeWithReason(number, PhoneNumberUtil::MOBILE);
    return length == PhoneNumberUtil::IS_POSSIBLE ? NUMBER_POSSIBLE : NUMBER_IMPOSSIBLE;
}

bool numbering_knows_region(const char *region)
{
    return PhoneNumberUtil::GetInstance()->GetCountryCodeForRegion(region) != 0;
}
