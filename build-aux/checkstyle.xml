<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- For all Java in the project, which is laid out in Google's style. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="FileTabCharacter"/>
  <module name="NewlineAtEndOfFile"/>
  <module name="FileLength"><property name="max" value="600"/></module>
  <module name="LineLength"><property name="max" value="100"/></module>
  <module name="RegexpSingleline">
    <property name="format" value="\s+$"/>
    <property name="message" value="The line ends in a blank."/>
  </module>

  <module name="TreeWalker">
    <!-- Imports and names -->
    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>
    <module name="ConstantName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="OuterTypeFilename"/>
    <module name="ParameterName"/>
    <module name="TypeName"/>

    <!-- Layout -->
    <module name="ArrayTypeStyle"/>
    <module name="GenericWhitespace"/>
    <module name="LeftCurly"/>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="NeedBraces"/>
    <module name="OneStatementPerLine"/>
    <module name="UpperEll"/>
    <module name="WhitespaceAfter"/>

    <!-- Likely faults -->
    <module name="CovariantEquals"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="IllegalThrows"/>
    <module name="MissingOverride"/>
    <module name="NoFinalizer"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>

    <!-- Design -->
    <module name="HideUtilityClassConstructor"/>
    <module name="MethodLength"><property name="max" value="60"/></module>
    <module name="MissingJavadocType"/>
    <module name="OneTopLevelClass"/>
    <module name="VisibilityModifier"/>
  </module>
</module>
