"""The patterns that `sizes` looks for in a lower-case name."""

import re

from shelfsort.feeds.values import units

_X = "[xх*]"
_LETTER = units.SPACED_LETTER
_UNIT = units.MEASURE
_COUNT = units.any_word(units.COUNTS)
_END = rf"(?:(?!{_LETTER}|\d)|(?={_X} ?\d))"
# A number may follow a word without a space ("cola330ml"), but not be part of a model code.
_START = rf"(?<![\d/])(?<!\d[.,])(?:(?<!{_LETTER})|(?<=[xх])|(?<=[a-zа-я]{{4}})(?!\d+[gl]\b))"
_AMOUNT = r"(?:\d )?[13]/[248]|\d{1,2} 000|\d+(?:[.,]\d+)?|(?<![\w.,])[.,]\d+"

DIGIT = re.compile(r"[0-9]")
ONLY_NUMBER = re.compile(r"[^0-9]*+(?<=[a-w] )([1-9][0-9]{1,2}) ?(g|ml)$")
CLUE = re.compile(r"[0-9]|doze|doce|kg|pound|kilo")
MEASURE = re.compile(
    rf"(?=[\d.,]){_START}({_AMOUNT})[ -]?({_UNIT})"
    r"(?:(?<![ \d]l)(?<!x\d\dg)e\b"  # the "estimated" sign, typed as an e
    rf"|(?!['&]\w)(?!\.[a-z]\.){_END})"
)
# Italian shops write "gr 500" and "kg.1,5".
UNIT_FIRST = re.compile(
    r"(?<![\w.,'])(gr|ml|(?:kg|cl|lt)(?=[. ]+\d\d?(?!\d))|g(?=[. ]+\d{2,3}(?!\d)))\.? ?"
    rf"(\d+(?:[.,]\d+)?)(?![+/%]|[.,-]\d){_END}"
)
# The German "Gr." is a clothing size.
GERMAN_SIZE = re.compile(
    r"(?<![\w.,])(?<!\d )gr\.? ?(?:\d(?![\d.,])|\d+(?=.*\b(?:st|stück|paar)\b))"
)
LETTER_O = re.compile(r"\bo(?=[.,]\d)")
# "(1 kg = 7,11 €)" and "7,11 €/kg", as shops print them after a size.
UNIT_PRICE = re.compile(
    rf"[ ,;|(]*(?:\b(?:1|10|100|1000) ?(?:{_UNIT}) ?= ?[^\w\s]? ?\d+[.,]\d\d(?! ?(?:{_UNIT})\b)"
    rf"(?: ?(?:€|eur\b))?"
    rf"|(?:[€$£] ?\d[\d.,]*|\d[\d.,]* ?(?:€|eur|zł|kč|kr)) ?/ ?\d* ?(?:{_UNIT})\b)\)?",
    re.IGNORECASE,
)
SOLD_BY = re.compile(r"(?:\b(?:per|al|el|le|za)|/) ?(100 ?)?(kg|kilo|pound|g)\)?(?: \(\d+\))?$")
COUNT = re.compile(
    rf"(?=\d){_START}(?<!size )(?<!stage )(?<!talla )(?<!\d-)(?!\d{{3,}}u)"
    rf"(\d{{1,4}})(?:[.,]0)?[ -]?({_COUNT}){_END}"
    rf"|(?<![\w*])(?<!\d )[xх] ?(\d{{1,4}})(?![\w%/-]|[.,]\d| ?(?:{_X} ?\d|[cm]?m\b))"
    r"|\b(?:pack|box|case|bundle|set|lot|caja|paquete|confezione|conf\.)(?: of| de| da| di|-)"
    r" ?(\d{1,3})\b(?![.,]\d)"
    r"|(?<![\w.,/-])(\d{1,2}) (?:(?:[a-z]+ ){0,5}eggs$|(?:uova|huevos|[oœ]e?ufs|eier|jaj|ovos)\b)"
    r"|(?<![\w./-])(?<!\d,)([4-9]|[1-9]\d\d?)/1(?![\w/-]|[.,]\d)"  # "10/1", in the Balkans
)
REMARK = re.compile(r"\(\d+ ?(?!ct|count)[^\W\d]+\.?\)")
BONUS = re.compile(r"(?<![\w.,+])([1-9]) ?\+ ?([12])(?![\w+%]|[.,]\d)")  # "2+1"
BUNDLE = re.compile(
    r"[ ,-]*(?:\(?(?:bundle|case|crate|tray)|\((?:pack|set)) of (\d{1,3})\b(?![.,]\d)\)?"
)
DOZEN = re.compile(r"\b(?:(\d) |(half|media) (?:a )?)?(?:dozen|docenas?)\b")
TIMES_BEFORE = re.compile(
    r"(?<![\d.,])(?<!\b[a-wyz])(?<!\d[a-wyz])(?<!\b[a-z]{3})(\d{1,3}) ?"
    rf"(?:(?:(?:mini )?(?:{_COUNT})\.? ?)?{_X}|(?:{_COUNT})\.? (?:of|de|da|à|a|po|по)) ?$"
)
TIMES_AFTER = re.compile(
    rf"[.裝装]?(?: e)?[ ,(]*(?:/\w+ ?)?{_X} ?(\d{{1,3}})(?![\d%]|[.,]\d| ?(?:{_UNIT}|[cm]?m){_END})"
)
COUNT_OR_TIMES = re.compile(r" x\d\d")  # "Tea bags 232g x80" is no 18 kg
LOOSE_TIMES = re.compile(rf"(?:\d ?{_X} ?|[xх])$")

# Ranges, limits and nutrition are not the pack's content.
OTHER_BEFORE = re.compile(
    r"(?:(?<![\w.,%])\d+(?:[.,]\d+)?(?:kg|g|l|ml)?(?:-|~| to |/|至)|\bper |[<>≤≥]"
    r"|\d ?(?:mg|mcg|[μu]g|iu|мг) ?/ ?"
    r"|\b(?:up to|max|makes|holds|hasta|fino a|bis|over|under)\.? )$"
)
BROKEN_DECIMAL = re.compile(r"(?<![\w.,])\d+[.,] $")  # "41. 3g"
OTHER_AFTER = re.compile(
    r"\+(?! ?\d)| ?/ ?(?:m2|m\b|h\b|min|l\b|100)|[-~][\d.,]+ ?(?:kg|g)\b|或?以[上下]"
    r"| (?:of |de |di )?(?:prote[ií]n\w*|fib(?:re|er)|carbs|białka)\b(?! (?:powder|bar|shake))"
    r"| (?:capacity|load|per)\b"
)
DRAINED = re.compile(r"drained|escurrido|sgocc|égoutt|abtropf|odsącz|escorrido|uitlek|固形|\*\)")
NETWORK = re.compile(r"(?<![\d.,xX])(?<![xX] )[2-5]G\b")
# Electrical goods are full of codes that look like sizes.
DEVICE = re.compile(
    r"\d(?: ?(?:[gtm]b|[gm]hz|mp|mah|rpm)|\d\dw)\b"
    r"|\b(?:lte|wi-?fi|sim|(?:smart|i|tele)?phone|router|android|einbau\w*|"
    r"galaxy [a-z]\d+|ipad|nokia|xperia|camera|processor|cpu|tv|freestanding|built.in)\b"
    # Computer parts are named alike in every language, and there "G" is gigabytes or gigahertz.
    r"|(?<![a-z])(?:ssd|hdd|nvme|sd[xh]c|micro ?sd|pci-?e|[ai]tx|g?ddr\d|[rg]tx ?\d{3}|usb ?3|"
    r"gbe|hdmi|dpi|ryzen|radeon|geforce|i[3579]-\d{4}|d[45]-\d{4}|\d{3} ?hz|type-[ac])(?![a-z])"
    r"|\b(?:intel|amd|tp-link)\b|[主顯显]卡|主[機机]板|[鍵键][盤盘]|滑鼠|鼠标|螢幕|显示器|[筆笔][電电]"
)
# Goods whose litres or kilograms tell what they hold or fit, not how much is sold.
HOLDS = {
    "l": re.compile(
        r"\b(?:fridge(?! pack)|freezer|refrigerator|\w*schrank|microwave|mikrowelle|oven|cooker|"
        r"fryer|kettle|bins?|liners?|sacks?|bags|backpack|bucket|saucepan|stock ?pot|storage|"
        r"basura|recipiente|molde|cubo|worki|sacchi|müllbeutel|poubelle)\b"
    ),
    "kg": re.compile(
        r"\b(?:washing machine|washer|dryer|wasch(?:ma|au|tr)\w+|spin|napp(?:y|ies)|diapers?|"
        r"pants|pañal\w*|pannolini|pieluch\w+|windeln|couches|scales?)\b|尿片|尿褲"
    ),
}
