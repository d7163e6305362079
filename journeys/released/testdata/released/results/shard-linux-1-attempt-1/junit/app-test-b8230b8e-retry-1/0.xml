<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="CartTest" tests="2" skipped="0" failures="1" errors="0" timestamp="2027-01-04T18:20:44.743Z" hostname="localhost" time="0.023">
  <properties/>
  <testcase name="pays" classname="CartTest" time="0.013">
    <failure message="java.lang.AssertionError: declined" type="java.lang.AssertionError">java.lang.AssertionError: declined
	at CartTest.pays(CartTest.java:6)
</failure>
  </testcase>
  <testcase name="syncs" classname="CartTest" time="0.0"/>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
