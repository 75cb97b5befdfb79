"""Java's static types, as far as choosing a rule needs them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webmagic_scrapy.port.program import JavaClass

WIDENING = ("char", "int", "long", "double")
PRIMITIVES = (*WIDENING, "boolean", "void")
BOXES = {
    "Character": "char",
    "Integer": "int",
    "Long": "long",
    "Double": "double",
    "Boolean": "boolean",
}
# Python has one integer and one float, so the narrow types share the rules of the wide ones.
NARROW = {"byte": "int", "short": "int", "float": "double"}


@dataclass(frozen=True)
class JavaType:
    #: A key of the rule tables, a user's qualified class name, or "?" and an unknown name.
    name: str
    args: tuple["JavaType", ...] = ()
    nullable: bool = False
    #: An integer that cannot be negative, so that Python's indexing and ``//`` agree with Java's.
    natural: bool = False
    declared: "JavaClass | None" = None

    def __str__(self) -> str:
        if self.name == "Array":
            return f"{self.arg(0)}[]"
        return self.declared.name if self.declared else self.name.removeprefix("?")

    @property
    def unboxed(self) -> str:
        return BOXES.get(self.name, self.name)

    @property
    def numeric(self) -> bool:
        return self.unboxed in WIDENING

    @property
    def unknown(self) -> bool:
        return self.name.startswith("?")

    @property
    def boxed(self) -> "JavaType":
        box = next((box for box, name in BOXES.items() if name == self.name), None)
        return JavaType(box) if box else self

    def arg(self, position: int) -> "JavaType":
        return self.args[position] if position < len(self.args) else INFERRED

    def or_null(self) -> "JavaType":
        return replace(self, nullable=self.name not in PRIMITIVES, natural=False)


def array_of(element: JavaType) -> JavaType:
    return JavaType("Array", (element,))


BOOLEAN = JavaType("boolean")
CHAR = JavaType("char")
DOUBLE = JavaType("double")
INT = JavaType("int")
NATURAL = JavaType("int", natural=True)
STRING = JavaType("String")
VOID = JavaType("void")
NULL = JavaType("null", nullable=True)
OBJECT = JavaType("Object", nullable=True)
#: A type variable, such as the result of ``resultItems.get``: whatever the context needs.
INFERRED = JavaType("Inferred", nullable=True)
#: A lambda or method reference. In a rule, the type arguments are its parameters.
FUNCTION = JavaType("Function")
