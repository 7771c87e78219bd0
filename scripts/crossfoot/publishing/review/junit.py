"""A review as JUnit XML: a case for each rule, and one for the run as a whole."""

from xml.etree import ElementTree

from crossfoot.publishing.review.review import Review
from crossfoot.report.document import printable

# Characters that XML forbids, beyond those that are never printed.
NOT_XML = str.maketrans("\ufffe\uffff", "\ufffd\ufffd")


def _text(value: str) -> str:
    return printable(value, None).translate(NOT_XML)


def as_junit(review: Review) -> str:
    outcome = review.outcome
    suite = ElementTree.Element("testsuite", name="crossfoot", errors="0")

    def case(group: str, name: str, tag: str | None = None, message: str = "", *details: str) -> None:
        element = ElementTree.SubElement(suite, "testcase", classname=_text(group), name=_text(name))
        if tag == "system-out":
            ElementTree.SubElement(element, tag).text = _text(message)
        elif tag:
            ElementTree.SubElement(element, tag, message=_text(message)).text = "\n".join(map(_text, details))

    for rule in review.results:
        name, found = rule.rule, f"{rule.findings or 0:,} found. {rule.claim}".strip()
        own = [
            f"{failure.code}: {failure.message}"
            for failure in outcome.failures
            if failure.message.startswith(f"rule {name} ") or f"{failure.feed}.deliveries" == name
        ]
        endings = {
            "passed": [],
            "raised": ["system-out", f"Exceptions, which do not block: {found}"],
            "failed": ["failure", found, *own],
            "not_evaluated": ["skipped", "Not evaluated"],
        }
        case(f"crossfoot.{rule.domain}", name, *endings[rule.result])
    # Some failures belong to no rule, and a blocked run must never look green.
    messages = [f"{failure.code}: {failure.message}" for failure in outcome.failures]
    blocked = ["failure", f"Blocked, with exit code {outcome.exit_code}", *messages]
    case("crossfoot", "would_publish", *([] if outcome.ok else blocked))

    for attribute, path in (("tests", "*"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(attribute, str(len(suite.findall(path))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
